# A long-lived cluster, and a pool in a group of its own that can come and go.
# Try it with: expander create blueprints/two-groups.yaml -o build --vars project_id=YOUR_PROJECT
blueprint_name: two-groups

vars:
  project_id: my-project
  deployment_name: two-groups
  region: us-central1
  zone: us-central1-c
  tpu_topology: 2x4x4

terraform_providers:
  google:
    source: hashicorp/google
    version: "~> 7.0"
    configuration:
      project: $(vars.project_id)
      region: $(vars.region)

deployment_groups:
- group: base
  modules:
  - id: network
    source: ./modules/network

  - id: cluster
    source: ./modules/gke-cluster
    use: [network]
    outputs: [get_credentials]

  - id: workload_policy
    source: ./modules/workload-policy
    settings:
      topology: $(vars.tpu_topology)

- group: compute
  modules:
  - id: pool
    source: ./modules/node-pool
    use: [cluster, workload_policy]
    settings:
      machine_type: tpu7x-standard-4t
      zones: [$(vars.zone)]
      disk_type: hyperdisk-balanced
    outputs: [node_count]
