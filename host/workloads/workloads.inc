// The built-in workloads, by folder, in the order in which `bench` runs them.
WORKLOAD(fractals)
WORKLOAD(vector)
WORKLOAD(product)
WORKLOAD(life)
WORKLOAD(sorting)
WORKLOAD(neighbours)
WORKLOAD(harmonics)
