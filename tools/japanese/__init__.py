"""The Japanese edition: translated prose and labels, joined to the English code."""
