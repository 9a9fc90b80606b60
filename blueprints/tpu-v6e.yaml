# Two TPU v6e slices with a 2D topology. The count is for each slice.
# Try it with: expander create blueprints/tpu-v6e.yaml -o build --vars project_id=YOUR_PROJECT
blueprint_name: tpu-v6e

vars:
  project_id: my-project
  deployment_name: tpu-v6e
  region: us-east5
  zone: us-east5-b
  tpu_topology: 4x8

terraform_providers:
  google:
    source: hashicorp/google
    version: "~> 7.0"
    configuration:
      project: $(vars.project_id)
      region: $(vars.region)

deployment_groups:
- group: primary
  modules:
  - id: network
    source: ./modules/network

  - id: cluster
    source: ./modules/gke-cluster
    use: [network]
    outputs: [get_credentials]

  - id: pool
    source: ./modules/node-pool
    use: [cluster]
    settings:
      machine_type: ct6e-standard-4t
      tpu_topology: $(vars.tpu_topology)
      num_slices: 2
      zones: [$(vars.zone)]
    outputs: [node_count, total_chips]
