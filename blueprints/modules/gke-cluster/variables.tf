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

variable "zone" {
  description = "The zone of the system nodes."
  type        = string
}

variable "labels" {
  description = "Labels for the cluster."
  type        = map(string)
  default     = {}
}

variable "network_id" {
  description = "The network."
  type        = string
}

variable "subnetwork_id" {
  description = "A subnetwork with the secondary ranges pods and services."
  type        = string
}

variable "system_machine_type" {
  description = "The machine type of the system nodes."
  type        = string
  default     = "e2-standard-4"
}

variable "deletion_protection" {
  description = "Whether Terraform refuses to destroy the cluster."
  type        = bool
  default     = false
}

variable "authorized_cidrs" {
  description = "Ranges that may reach the control plane by its IP address. Its DNS endpoint is open to anyone whom IAM allows."
  type        = list(string)
  default     = []

  validation {
    condition     = alltrue([for cidr in var.authorized_cidrs : can(cidrhost(cidr, 0))])
    error_message = "Each of authorized_cidrs must be a range such as 203.0.113.0/24."
  }
}

variable "release_channel" {
  description = "The GKE release channel."
  type        = string
  default     = "REGULAR"

  validation {
    condition     = contains(["RAPID", "REGULAR", "STABLE"], var.release_channel)
    error_message = "release_channel must be RAPID, REGULAR or STABLE."
  }
}
