"""What `import bpe_viz` offers: train, save, load and the classes that they return."""
