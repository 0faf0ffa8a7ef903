"""The records of what lives and moves in a level: routes, cars, characters and the game loop."""
