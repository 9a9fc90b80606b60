locals {
  name = replace(var.deployment_name, "_", "-")
}

resource "google_service_account" "nodes" {
  project      = var.project_id
  account_id   = "${substr(local.name, 0, 24)}-nodes"
  display_name = "Nodes of the cluster ${local.name}"
}

resource "google_project_iam_member" "nodes" {
  project = var.project_id
  role    = "roles/container.defaultNodeServiceAccount"
  member  = google_service_account.nodes.member
}

resource "google_container_cluster" "this" {
  project             = var.project_id
  name                = local.name
  location            = var.region
  node_locations      = [var.zone]
  network             = var.network_id
  subnetwork          = var.subnetwork_id
  datapath_provider   = "ADVANCED_DATAPATH"
  resource_labels     = var.labels
  deletion_protection = var.deletion_protection

  remove_default_node_pool = true
  initial_node_count       = 1

  release_channel {
    channel = var.release_channel
  }

  ip_allocation_policy {
    cluster_secondary_range_name  = "pods"
    services_secondary_range_name = "services"
  }

  private_cluster_config {
    enable_private_nodes = true
  }

  control_plane_endpoints_config {
    dns_endpoint_config {
      allow_external_traffic = true
    }
  }

  master_authorized_networks_config {
    dynamic "cidr_blocks" {
      for_each = var.authorized_cidrs
      content {
        cidr_block = cidr_blocks.value
      }
    }
  }

  workload_identity_config {
    workload_pool = "${var.project_id}.svc.id.goog"
  }

  lifecycle {
    precondition {
      condition     = startswith(var.zone, "${var.region}-")
      error_message = "The zone ${var.zone} is not in the region ${var.region}."
    }

    precondition {
      condition     = can(regex("^[a-z][-a-z0-9]{0,38}[a-z0-9]$", local.name))
      error_message = "A cluster's name has 2 to 40 characters, and begins with a letter."
    }
  }
}

resource "google_container_node_pool" "system" {
  project    = var.project_id
  name       = "system"
  cluster    = google_container_cluster.this.id
  node_count = 2

  node_config {
    machine_type    = var.system_machine_type
    service_account = google_service_account.nodes.email
    oauth_scopes    = ["https://www.googleapis.com/auth/cloud-platform"]
    resource_labels = var.labels
  }
}
