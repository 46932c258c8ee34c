#!/usr/bin/env bash
# Runs a study on a real one-node Slurm, through a time limit, a cancelled task and a killed
# server. The models are simulated. Takes about three minutes.
#
# Needs root, Go, Python with duckdb ($PYTHON), and Debian's slurmctld, slurmd, slurm-client,
# munge and iproute2. Slurm listens on every address, so it gets a network namespace of its own.
set -euo pipefail
repo=$(cd "$(dirname "$0")/.." && pwd)

if [ "${1:-}" != --inside ]; then
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  chmod 755 "$work"
  (cd "$repo" && go build -o "$work/bin/" . ./scripts/standin)
  unshare --net "$0" --inside "$work"
  exit
fi

work=$2
cd "$work"
mkdir state spool
export SLURM_CONF=$work/slurm.conf PATH=$work/bin:$PATH XDG_CACHE_HOME=$work/cache
ip link set lo up
ip address add 127.0.0.2/8 dev lo # without a second address, Slurm can't resolve localhost
for gpu in 0 1 2 3 4; do mknod "gpu$gpu" c 1 3; done
echo "Name=gpu File=$work/gpu[0-4]" >gres.conf
cat >slurm.conf <<END
ClusterName=check
SlurmctldHost=localhost
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName=node NodeAddr=127.0.0.1 CPUs=8 RealMemory=64000 Gres=gpu:5
PartitionName=gpu Nodes=node Default=YES
END

finish() {
  scancel --me
  sleep 3
  cat slurmd.pid slurmctld.pid munge.pid | xargs kill
}
trap finish EXIT
mungekey --create --keyfile="$work/key"
munged --key-file="$work/key" --socket="$work/munge.socket" --pid-file="$work/munge.pid" \
  --log-file="$work/munge.log" --seed-file="$work/munge.seed"
slurmctld -L slurmctld.log
slurmd -N node -L slurmd.log
until [ "$(sinfo --noheader --format=%t)" = idle ]; do sleep 1; done

"${PYTHON:-python3}" "$repo/scripts/slurm_check.py" "$work/it's a %j \$study"
