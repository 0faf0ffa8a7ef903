"""The game loop: runs, a haul to bank, abilities, shots and targets."""
