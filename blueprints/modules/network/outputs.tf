output "network_id" {
  description = "The network."
  value       = google_compute_network.this.id
}

output "subnetwork_id" {
  description = "The subnetwork, with the secondary ranges pods and services."
  value       = google_compute_subnetwork.this.id
}
