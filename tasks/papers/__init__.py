"""Each paper's table layouts and its own figures, for reports."""
