"""From the user's files to the documents that a run is trained on."""
