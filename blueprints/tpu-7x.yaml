# A TPU 7x slice. The pool reads its topology from the policy, and its node count follows.
# Try it with: expander create blueprints/tpu-7x.yaml -o build --vars project_id=YOUR_PROJECT
blueprint_name: tpu-7x

vars:
  project_id: my-project
  deployment_name: tpu-7x
  region: us-central1
  zone: us-central1-c
  tpu_topology: 4x4x4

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

  - id: workload_policy
    source: ./modules/workload-policy
    settings:
      topology: $(vars.tpu_topology)

  - id: pool
    source: ./modules/node-pool
    use: [cluster, workload_policy]
    settings:
      machine_type: tpu7x-standard-4t
      tpu_topology: $(workload_policy.tpu_topology)
      zones: [$(vars.zone)]
      disk_type: hyperdisk-balanced
    outputs: [node_count, total_chips]
