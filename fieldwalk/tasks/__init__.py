"""The work that the commands and the API share."""
