# shellcheck shell=sh
# Stands in for Slurm's commands at a site with the clusters `east` and `west`, and `down`, which
# does not answer. All are the one real cluster, where a job's name ends with the one it is on.
program=${0##*/}
list=${SLURM_CLUSTERS-}
if [ "$program" = sbatch ]; then list=${list:-${SBATCH_CLUSTERS-}}; fi
unset SLURM_CLUSTERS SBATCH_CLUSTERS

previous=
for word; do
    shift
    # Of a list, `sbatch` takes the cluster that can start first: here, the last.
    cluster=${list##*,}
    case $previous/$word in
    -M/* | --clusters/*) list=$word ;;
    */-M | */--clusters) ;;
    */-M*) list=${word#-M} ;;
    */--cluster=* | */--clusters=*) list=${word#*=} ;;
    --job-name/* | --name/*) set -- "$@" "$word@$cluster" ;;
    *) set -- "$@" "$word" ;;
    esac
    previous=$word
done

if [ "$cluster" = down ]; then
    echo "slurm_load_jobs error: Unable to contact slurm controller (connect failure)" >&2
    exit 1
elif [ "$program" = sbatch ] && [ -n "$cluster" ]; then
    real "$@" | sed "s/\$/;$cluster/"
else
    real "$@"
fi
