"""The parts of the screen, and the mouse on them."""
