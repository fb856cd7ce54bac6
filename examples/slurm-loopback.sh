#!/bin/sh
# Runs a command beside a private one-node Slurm, which ends when the command does:
#
#   sudo examples/slurm-loopback.sh tilepipe sweep PLAN.ron -o DIR --on slurm
#
# Words such as MaxArraySize=10 before the command are added to the cluster's slurm.conf.
#
# It needs root, and Debian's slurm-wlm, munge and iproute2. The cluster has a key and a
# configuration of its own, in namespaces whose only network is the loopback interface, so it
# neither sees nor disturbs a real one.
set -eu
PATH=$PATH:/usr/sbin:/sbin

if [ $# -eq 0 ]; then
    echo "usage: $0 [SETTING=VALUE]... COMMAND..." >&2
    exit 2
fi
if [ $$ -ne 1 ]; then
    exec unshare --net --uts --pid --mount-proc --fork --kill-child sh "$0" "$@"
fi

hostname localhost
ip link set lo up
# Slurm resolves no address at all while 127.0.0.1 is the only one.
ip address add 127.0.0.2/8 dev lo

state=$(mktemp -d)
# Unlike a plain folder, this can be removed while the daemons still write to it.
mount -t tmpfs -o mode=755 slurm "$state"
trap 'umount --lazy "$state" && rmdir "$state"' EXIT
mkdir "$state/controller" "$state/node"

export SLURM_CONF="$state/slurm.conf"
cat >"$SLURM_CONF" <<EOF
ClusterName=loopback
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
SlurmctldLogFile=$state/slurmctld.log
SlurmdLogFile=$state/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
# Short tasks start at once, and enough of them together to hide the scheduler's pauses.
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=16
PartitionName=all Nodes=localhost Default=YES
EOF
# A path to the command may hold a `=` too, but only after a `/`.
while expr "${1-}" : '[A-Za-z]*=' >/dev/null; do
    echo "$1" >>"$SLURM_CONF"
    shift
done

mungekey --create --keyfile "$state/munge.key"
munged --force --key-file "$state/munge.key" --socket "$state/munge.socket" \
    --pid-file "$state/munged.pid" --log-file "$state/munged.log" --seed-file "$state/munged.seed"
slurmctld
slurmd -N localhost

tries=0
until [ "$(sinfo --noheader --format=%T 2>/dev/null)" = idle ]; do
    tries=$((tries + 1))
    if [ $tries -eq 150 ]; then
        echo "Slurm did not start:" >&2
        tail "$state"/*.log >&2
        exit 1
    fi
    sleep 0.2
done

"$@"
