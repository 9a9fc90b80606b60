# CPU, GPU and TPU pools in one cluster. `expander manifests` prints their Kueue queue.
# Try it with: expander create blueprints/mixed-pools.yaml -o build --vars project_id=YOUR_PROJECT
blueprint_name: mixed-pools

vars:
  project_id: my-project
  deployment_name: mixed-pools
  region: us-central1
  zone: us-central1-b
  zones: [$(vars.zone)]
  gpu_machine_type: g2-standard-24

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

  - id: cpu
    source: ./modules/node-pool
    use: [cluster]
    settings:
      machine_type: n2-standard-16
      autoscaling_total_max_nodes: 10

  - id: gpu
    source: ./modules/node-pool
    use: [cluster]
    # Fails offline if an override picks a machine type with fewer GPUs, or none.
    requires: {gpu: true, vendor: nvidia, min_count: 2}
    settings:
      machine_type: $(vars.gpu_machine_type)
      static_node_count: 3
      kubernetes_labels:
        gpus-per-node: $(accelerator(vars.gpu_machine_type).count)

  - id: tpu
    source: ./modules/node-pool
    use: [cluster]
    requires: {tpu: true}
    settings:
      machine_type: ct6e-standard-4t
      tpu_topology: 4x4
