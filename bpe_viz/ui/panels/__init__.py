"""The parts of the window. Each can be built alone from a workspace and a look."""
