# One machine with 8 GPUs, each with a whole copy of the model. docs/training.md has the options for several machines.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
num_machines: 1
num_processes: 8
machine_rank: 0
main_process_ip: 127.0.0.1
rdzv_backend: static
same_network: true
use_cpu: false
