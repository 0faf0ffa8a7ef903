"""What makes a whole level unfit to build."""
