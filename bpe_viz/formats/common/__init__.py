"""What the formats share: their description, added tokens, settings and the proof."""
