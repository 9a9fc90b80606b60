"""HCL as Terraform means it: syntax, values and evaluation. It knows nothing of blueprints."""
