output "workload_policy_name" {
  description = "The policy."
  value       = google_compute_resource_policy.this.name
}

output "tpu_topology" {
  description = "The shape of each slice."
  value       = var.topology
}
