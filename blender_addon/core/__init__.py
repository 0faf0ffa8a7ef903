"""What every feature of the add-on builds on."""
