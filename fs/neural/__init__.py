"""What the dense networks share: layers, losses, optimisers and compiled matrix products."""
