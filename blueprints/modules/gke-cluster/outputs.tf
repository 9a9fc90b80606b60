output "cluster_id" {
  description = "The cluster."
  value       = google_container_cluster.this.id
}

output "service_account_email" {
  description = "The account for the cluster's nodes."
  value       = google_service_account.nodes.email
}

output "get_credentials" {
  description = "The command that points kubectl at the cluster."
  value       = "gcloud container clusters get-credentials ${local.name} --project ${var.project_id} --location ${var.region} --dns-endpoint"
}
