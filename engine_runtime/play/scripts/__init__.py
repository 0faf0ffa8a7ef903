"""Play scripts: reading, running and recording them."""
