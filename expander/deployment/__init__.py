"""The only code that writes in a deployment folder."""
