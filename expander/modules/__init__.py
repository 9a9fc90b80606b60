"""Terraform and Packer modules: where they are, and what they declare."""
