"""How loud each sound is, and which sounds may play."""
