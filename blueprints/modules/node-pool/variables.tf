variable "project_id" {
  description = "The cluster's project."
  type        = string
}

variable "cluster_id" {
  description = "The cluster."
  type        = string
}

variable "zones" {
  description = "The zones. Counts are for each of them."
  type        = list(string)
}

variable "machine_type" {
  description = "The machine type."
  type        = string
}

variable "labels" {
  description = "Labels for the VMs."
  type        = map(string)
  default     = {}
}

variable "kubernetes_labels" {
  description = "Labels for the nodes."
  type        = map(string)
  default     = {}
}

variable "service_account_email" {
  description = "The nodes' account."
  type        = string
  default     = null
}

variable "tpu_topology" {
  description = "The shape of a multi-host TPU slice."
  type        = string
  default     = null
}

variable "workload_policy_name" {
  description = "The workload policy, which multi-host TPU 7x needs."
  type        = string
  default     = null
}

variable "static_node_count" {
  description = "Nodes in each slice and zone. expander works it out for a TPU pool."
  type        = number
  default     = null
}

variable "autoscaling_total_max_nodes" {
  description = "The most nodes across all zones, for a pool that autoscales from zero."
  type        = number
  default     = null
}

variable "disk_type" {
  description = "The type of the boot disk."
  type        = string
  default     = null
}

variable "disk_size_gb" {
  description = "The size of the boot disk."
  type        = number
  default     = 100
}

variable "spot" {
  description = "Whether to use Spot VMs."
  type        = bool
  default     = false
}

variable "reservation" {
  description = "The name of a reservation to consume."
  type        = string
  default     = null
}

variable "machine_configs" {
  description = "The machine type's accelerators, as JSON. expander sets it."
  type        = string
  default     = "{}"
}

variable "name" {
  description = "The pool's name. It defaults to the module's id."
  type        = string

  validation {
    condition     = can(regex("^[a-z]([-_a-z0-9]{0,33}[a-z0-9])?$", var.name))
    error_message = "name must be at most 35 lower-case letters, digits and hyphens, and begin with a letter."
  }
}

variable "num_slices" {
  description = "How many such pools to make."
  type        = number
  default     = 1

  validation {
    condition     = var.num_slices >= 1 && floor(var.num_slices) == var.num_slices
    error_message = "num_slices must be a whole number above 0."
  }
}

variable "guest_accelerator" {
  description = "GPUs to attach to an N1 machine."
  type        = list(object({ type = string, count = optional(number, 1) }))
  default     = []
  nullable    = false
}

variable "taints" {
  description = "Taints beyond the one that GKE gives to nodes with accelerators."
  type        = list(object({ key = string, value = string, effect = optional(string, "NO_SCHEDULE") }))
  default     = []
  nullable    = false

  validation {
    condition     = alltrue([for taint in var.taints : contains(["NO_SCHEDULE", "PREFER_NO_SCHEDULE", "NO_EXECUTE"], taint.effect)])
    error_message = "A taint's effect must be NO_SCHEDULE, PREFER_NO_SCHEDULE or NO_EXECUTE."
  }
}
