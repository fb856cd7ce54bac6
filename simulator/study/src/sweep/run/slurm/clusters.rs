//! Which clusters a sweep's jobs are on.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::command::{Cluster, ask};
use crate::{Error, write_atomically};

pub(super) struct Clusters {
    /// Those among which `sbatch` chooses, as far as its options and variables tell.
    pub offered: Vec<Cluster>,
    /// Those that have been given jobs.
    pub used: BTreeSet<Cluster>,
    /// Lists the used ones for the next command, whose plan or variables may name others.
    pub record: PathBuf,
}

impl Clusters {
    pub fn load(folder: &Path, sbatch_options: &[String]) -> Self {
        // In the order in which `sbatch` prefers them.
        let variable =
            || ["SLURM_CLUSTERS", "SBATCH_CLUSTERS"].iter().find_map(|name| env::var(name).ok());
        let offered = match list_in(sbatch_options).map(str::to_owned).or_else(variable) {
            Some(list) => spelt_out(list).split(',').map(|name| Some(name.to_owned())).collect(),
            None => vec![None],
        };
        let record = folder.join("clusters");
        let names = fs::read_to_string(&record).unwrap_or_default();
        Self { offered, used: names.lines().map(|name| Some(name.to_owned())).collect(), record }
    }

    pub fn add(&mut self, cluster: Cluster) -> Result<(), Error> {
        let is_named = cluster.is_some();
        if self.used.insert(cluster) && is_named {
            let mut names = self.used.iter().flatten();
            write_atomically(&self.record, |out| {
                names.try_for_each(|name| writeln!(out, "{name}"))
            })?;
        }
        Ok(())
    }

    /// For when no job is left on any of them.
    pub fn forget(&self) {
        // Mostly there is no record.
        let _ = fs::remove_file(&self.record);
    }
}

/// Replaces `all` by names, so that a cluster that is down does not hide the others.
fn spelt_out(list: String) -> String {
    let everything = ["--noheader", "--parsable2", "list", "clusters", "format=cluster"];
    let names = list.eq_ignore_ascii_case("all").then(|| ask("sacctmgr", &None, &everything));
    names.and_then(Result::ok).map_or(list, |names| names.trim().replace('\n', ","))
}

/// The value of the last `--clusters`, however it is spelt.
fn list_in(sbatch_options: &[String]) -> Option<&str> {
    /// The short options that take no value, and so can stand before the `M` in one word.
    const FLAGS: [char; 6] = ['H', 'O', 'Q', 's', 'v', 'W'];
    let mut words = sbatch_options.iter().map(String::as_str);
    let mut list = None;
    while let Some(word) = words.next() {
        let short = word.strip_prefix('-').map(|letters| letters.trim_start_matches(FLAGS));
        if short == Some("M") || matches!(word, "--cluster" | "--clusters") {
            list = words.next();
        } else if let Some(("--cluster" | "--clusters", value)) = word.split_once('=') {
            list = Some(value);
        } else if let Some(value) = short.and_then(|letters| letters.strip_prefix('M')) {
            list = Some(value);
        }
    }
    list
}

#[cfg(test)]
mod tests {
    use super::list_in;

    fn list(options: &str) -> Option<String> {
        let words: Vec<_> = options.split(' ').map(str::to_owned).collect();
        list_in(&words).map(str::to_owned)
    }

    #[test]
    fn every_spelling_of_the_option_is_read_and_the_last_one_counts() {
        let short = ["-M a,b", "-Ma,b", "-HQM a,b", "-vMa,b", "-M c -t 5 -M a,b --hold"];
        let long = ["--cluster a,b", "--clusters a,b", "--cluster=a,b", "-Mc --clusters=a,b"];
        for options in short.into_iter().chain(long) {
            assert_eq!(list(options).as_deref(), Some("a,b"), "{options}");
        }
    }

    #[test]
    fn similar_options_name_no_cluster() {
        for options in ["--cluster-constraint=a", "-pMain", "-p Main", "--mem=1M", "-m block"] {
            assert_eq!(list(options), None, "{options}");
        }
    }
}
