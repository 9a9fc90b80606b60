locals {
  name     = replace(var.name, "_", "-")
  machines = jsondecode(var.machine_configs)
  chips    = try(local.machines.tpus[var.machine_type].count, 0)
  gpus     = length(var.guest_accelerator) > 0 ? var.guest_accelerator : try([local.machines.gpus[var.machine_type]], [])
  is_slice = local.chips > 0 && var.tpu_topology != null
}

resource "google_container_node_pool" "this" {
  count = var.num_slices

  project        = var.project_id
  name           = "${local.name}-${count.index}"
  cluster        = var.cluster_id
  node_locations = var.zones
  node_count     = var.static_node_count

  dynamic "autoscaling" {
    for_each = var.static_node_count == null ? [1] : []
    content {
      total_min_node_count = 0
      total_max_node_count = var.autoscaling_total_max_nodes
      location_policy      = "ANY"
    }
  }

  dynamic "placement_policy" {
    for_each = local.is_slice ? [1] : []
    content {
      type         = "COMPACT"
      tpu_topology = var.tpu_topology
      policy_name  = var.workload_policy_name
    }
  }

  node_config {
    machine_type    = var.machine_type
    disk_type       = var.disk_type
    disk_size_gb    = var.disk_size_gb
    spot            = var.spot
    service_account = var.service_account_email
    oauth_scopes    = ["https://www.googleapis.com/auth/cloud-platform"]
    resource_labels = var.labels
    labels          = var.kubernetes_labels

    gvnic {
      enabled = true
    }

    dynamic "guest_accelerator" {
      for_each = local.gpus
      content {
        type  = guest_accelerator.value.type
        count = guest_accelerator.value.count

        gpu_driver_installation_config {
          gpu_driver_version = "DEFAULT"
        }
      }
    }

    dynamic "taint" {
      for_each = var.taints
      content {
        key    = taint.value.key
        value  = taint.value.value
        effect = taint.value.effect
      }
    }

    dynamic "reservation_affinity" {
      for_each = var.reservation == null ? [] : [var.reservation]
      content {
        consume_reservation_type = "SPECIFIC_RESERVATION"
        key                      = "compute.googleapis.com/reservation-name"
        values                   = [reservation_affinity.value]
      }
    }
  }

  lifecycle {
    precondition {
      condition     = (var.static_node_count == null) != (var.autoscaling_total_max_nodes == null)
      error_message = "A pool needs exactly one of static_node_count and autoscaling_total_max_nodes."
    }

    precondition {
      condition     = !local.is_slice || length(var.zones) == 1
      error_message = "A TPU slice lies in a single zone."
    }

    precondition {
      condition     = !var.spot || var.reservation == null
      error_message = "Spot VMs cannot consume a reservation."
    }
  }
}
