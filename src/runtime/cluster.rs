//! The processes and threads of one job. One process is a cluster of one.
//!
//! A method marked *collective* must be called by every MPI rank, in the same order.

use std::cell::Cell;
use std::time::Duration;

use super::world::World;
use super::{Launch, Resources, Vectors, memory, resources};
use crate::error::Error;

/// What the user chose; the rest is worked out from the machine.
#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    /// Threads for each rank.
    pub threads: Option<usize>,
    /// Bytes for each rank.
    pub memory: Option<u64>,
    pub vectors: Option<Vectors>,
}

/// One of a rank's two neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Neighbour {
    Lower,
    Upper,
}

/// What a rank has sent to its neighbours.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Traffic {
    pub slices: u64,
    pub bytes: u64,
}

/// This process's place in a job.
pub struct Cluster {
    pub(super) world: Option<World>,
    is_launched: bool,
    pub(super) resources: Resources,
    /// The bytes that it may use while the other ranks of its node only wait.
    memory_alone: u64,
    traffic: Cell<Traffic>,
}

impl Cluster {
    /// This process alone, with the threads of the current rayon pool.
    pub fn local() -> Self {
        let threads = rayon::current_num_threads();
        Self::alone(Resources {
            threads,
            memory: memory::free_memory(),
            vectors: Vectors::widest(),
        })
    }

    /// The same without worker threads of its own, whose caller could block all of the rayon pool
    /// that they wait for.
    pub fn within_pool() -> Self {
        Self::alone(Resources { threads: 1, ..Self::local().resources })
    }

    /// This process alone, within the given resources.
    pub fn alone(resources: Resources) -> Self {
        let memory_alone = resources.memory;
        Self { world: None, is_launched: false, resources, memory_alone, traffic: Cell::default() }
    }

    /// Joins the other ranks if a launcher started some. Otherwise MPI is left alone,
    /// since starting it takes a third of a second. Collective.
    pub fn join(launch: Launch, limits: Limits) -> Result<Self, Error> {
        let world = launch.needs_mpi().then(World::start).transpose()?;
        launch.check_size(world.as_ref().map_or(1, World::size))?;
        let node = world.as_ref().map_or_else(
            || vec![resources::core_set()],
            |world| world.gather_on_node(resources::core_set()),
        );
        let (free_memory, chosen_memory) =
            (memory::free_memory(), limits.memory.unwrap_or(u64::MAX));
        let resources = Resources {
            threads: limits.threads.unwrap_or_else(|| resources::fair_threads(&node)),
            memory: chosen_memory.min(free_memory / node.len() as u64),
            vectors: limits.vectors.unwrap_or_else(Vectors::widest),
        };
        let (is_launched, memory_alone) = (launch.rank.is_some(), chosen_memory.min(free_memory));
        let mut cluster =
            Self { world, is_launched, resources, memory_alone, traffic: Cell::default() };
        cluster.resources.memory = cluster.least(resources.memory);
        Ok(cluster)
    }

    /// This rank's number, from 0.
    pub fn rank(&self) -> usize {
        self.world.as_ref().map_or(0, World::rank)
    }

    pub fn size(&self) -> usize {
        self.world.as_ref().map_or(1, World::size)
    }

    /// Whether this is rank 0, which reads, writes and trains.
    pub fn is_root(&self) -> bool {
        self.rank() == 0
    }

    pub fn is_launched(&self) -> bool {
        self.is_launched
    }

    pub fn resources(&self) -> Resources {
        self.resources
    }

    /// What rank 0 may use for work that it does alone.
    pub fn resources_alone(&self) -> Resources {
        Resources { memory: self.memory_alone, ..self.resources }
    }

    /// What this rank has sent to its neighbours so far.
    pub fn traffic(&self) -> Traffic {
        self.traffic.get()
    }

    /// The time since some fixed moment. Under a simulator it is the simulated time.
    pub fn clock(&self) -> Duration {
        let since_epoch = || std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
        self.world.as_ref().map_or_else(since_epoch, World::clock)
    }

    /// A halo exchange: swaps buffers with the neighbours while `meanwhile` runs. Each side must list the buffers
    /// that pass between them in the same order.
    ///
    /// `meanwhile` is given a function to call now and then, which keeps the transfers moving.
    pub fn exchange<R>(
        &self,
        sends: &[(Neighbour, &[u8])],
        receives: Vec<(Neighbour, &mut [u8])>,
        meanwhile: impl FnOnce(&mut dyn FnMut()) -> R,
    ) -> R {
        let Some(world) = &self.world else { return meanwhile(&mut || ()) };
        let Traffic { slices, bytes } = self.traffic.get();
        let sent: usize = sends.iter().map(|(_, buffer)| buffer.len()).sum();
        self.traffic
            .set(Traffic { slices: slices + sends.len() as u64, bytes: bytes + sent as u64 });
        world.exchange(sends, receives, meanwhile)
    }

    /// Ends every rank at once with the given exit status, if there are others to end.
    ///
    /// A rank that merely returned early would leave the others waiting for it.
    pub fn abort_others(&self, status: u8) {
        if self.size() > 1 {
            World::abort(status);
        }
    }
}
