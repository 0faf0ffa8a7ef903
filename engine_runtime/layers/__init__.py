"""The ground's layers: where each shows, and how they look together."""
