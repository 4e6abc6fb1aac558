"""Answers: the values that an entity's pages give for a question, with their sources."""
