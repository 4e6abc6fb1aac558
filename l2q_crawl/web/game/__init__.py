"""The known-item game, after DocTrack (Kim and Croft, 2010), and learning from its queries."""
