// The built-in workloads, by folder, in the order in which `bench` runs them.
WORKLOAD(fractal)
WORKLOAD(vector)
WORKLOAD(arrays)
WORKLOAD(matmul)
WORKLOAD(life)
WORKLOAD(sort)
WORKLOAD(knn)
WORKLOAD(sht)
