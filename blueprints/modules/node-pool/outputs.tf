output "node_pool_names" {
  description = "The pools, one for each slice."
  value       = google_container_node_pool.this[*].name
}

output "node_count" {
  description = "Nodes in each slice and zone; null if the pool autoscales."
  value       = var.static_node_count
}

output "total_chips" {
  description = "TPU chips across all slices of a static pool."
  value       = coalesce(var.static_node_count, 0) * var.num_slices * length(var.zones) * local.chips
}
