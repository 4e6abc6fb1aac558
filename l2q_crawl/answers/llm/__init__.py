"""The optional language model, which reads a few passages for a cell that is still unsure."""
