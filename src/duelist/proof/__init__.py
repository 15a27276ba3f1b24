"""What the evidence proves, with no model."""
