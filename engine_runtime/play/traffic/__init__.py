"""Cars: the engine's driver and vehicle, and the traffic that is made of them."""
