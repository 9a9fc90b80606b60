variable "project_id" {
  description = "The project to create it in."
  type        = string
}

variable "deployment_name" {
  description = "The deployment's name, used in the names of resources."
  type        = string
}

variable "region" {
  description = "The region."
  type        = string
}

variable "cidr" {
  description = "The range that nodes, pods and services are cut from."
  type        = string
  default     = "10.0.0.0/12"

  validation {
    condition     = can(cidrsubnet(var.cidr, 12, 0))
    error_message = "cidr must be an IPv4 range of /20 or larger."
  }
}
