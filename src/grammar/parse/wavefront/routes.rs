//! The halo exchange: the timetable of slices that cross the edges of an MPI rank's block.
//!
//! Every rank knows the whole [`Partition`], so the two sides of an edge work out the same list
//! and no message needs a header. A slice that is wanted farther away moves on by one rank a
//! diagonal.

use super::blocks::Partition;
use super::geometry::Place;
use crate::runtime::Neighbour;

/// Names a slice. A channel is a node in the inside pass and an edge in the outside pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key {
    pub channel: usize,
    pub place: Place,
}

/// Says that a channel's slice at (i, d) is read at (i + `i_step`, d + `d_step`).
#[derive(Clone, Copy)]
pub(super) struct Reader {
    pub channel: usize,
    pub i_step: isize,
    pub d_step: isize,
}

/// What a rank swaps while it computes one diagonal.
#[derive(Clone, Default)]
pub(super) struct Swaps {
    pub sends: Vec<(Neighbour, Key)>,
    pub receives: Vec<(Neighbour, Key)>,
}

/// The swaps of each diagonal. `is_read` says whether a reader, by its index, uses a slice.
pub(super) fn timetable(
    partition: &Partition,
    rank: usize,
    readers: &[Reader],
    is_read: impl Fn(usize, Place) -> bool,
) -> Vec<Swaps> {
    let mut swaps = vec![Swaps::default(); partition.diagonals()];
    for (neighbour, upper_rank) in [(Neighbour::Lower, rank), (Neighbour::Upper, rank + 1)] {
        if (1..partition.ranks()).contains(&upper_rank) {
            for (key, heading, diagonal) in crossings(partition, upper_rank, readers, &is_read) {
                let swaps = &mut swaps[diagonal];
                let list =
                    if heading == neighbour { &mut swaps.sends } else { &mut swaps.receives };
                list.push((neighbour, key));
            }
        }
    }
    swaps
}

/// Each slice that crosses the edge below `upper_rank`: which way, and during which diagonal.
fn crossings(
    partition: &Partition,
    upper_rank: usize,
    readers: &[Reader],
    is_read: impl Fn(usize, Place) -> bool,
) -> Vec<(Key, Neighbour, usize)> {
    let mut crossings = Vec::new();
    for (index, &Reader { channel, i_step, d_step }) in readers.iter().enumerate() {
        for d in 0..partition.diagonals() {
            let Some(read_on) = d.checked_add_signed(d_step).filter(|&d| d < partition.diagonals())
            else {
                continue;
            };
            // Slices from `own` up are computed above the edge, and from `read` up are read above it.
            let (written, read) = (
                partition.start(upper_rank, d),
                partition.start(upper_rank, read_on).saturating_add_signed(-i_step),
            );
            let heading = if written < read { Neighbour::Lower } else { Neighbour::Upper };
            for place in (written.min(read)..written.max(read))
                .map(|i| Place { i, d })
                .filter(|&place| is_read(index, place))
            {
                let source = partition.owner(place);
                let target =
                    partition.owner(Place { i: place.i.saturating_add_signed(i_step), d: read_on });
                let earlier_hops =
                    if written < read { source - upper_rank } else { upper_rank - 1 - source };
                // A slice that has time to spare is sent one diagonal later, so that no work waits for it.
                let wait =
                    earlier_hops + usize::from(source.abs_diff(target) < d_step.unsigned_abs());
                crossings.push((
                    Key { channel, place },
                    wait,
                    heading,
                    d.saturating_add_signed(wait as isize * d_step.signum()),
                ));
            }
        }
    }
    crossings.sort_unstable();
    crossings.dedup_by_key(|crossing| crossing.0);
    crossings.into_iter().map(|(key, _, heading, diagonal)| (key, heading, diagonal)).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    /// Plays the timetables of all ranks, for any wanted edges and in both directions.
    #[test]
    fn every_slice_reaches_its_readers_in_time() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let (ranks, length, way) =
                (rng.usize(1..9), rng.usize(0..25), if rng.bool() { 1 } else { -1 });
            let wanted = (0..(length + 1) * ranks).map(|place| rng.usize(0..=place % ranks * 3));
            let partition = Partition::following(wanted.collect(), ranks);
            let reader = |_| {
                let letters = rng.isize(1..9);
                Reader {
                    channel: rng.usize(0..2),
                    i_step: -way * rng.isize(0..=letters),
                    d_step: way * letters,
                }
            };
            let readers: Vec<Reader> = (0..3).map(reader).collect();
            let read_at = |reader: usize, place: Place| {
                let (i, d) = (
                    place.i.checked_add_signed(readers[reader].i_step)?,
                    place.d.checked_add_signed(readers[reader].d_step)?,
                );
                (place.i + place.d <= length && i + d <= length).then_some(Place { i, d })
            };
            let timetables: Vec<_> = (0..ranks)
                .map(|rank| {
                    timetable(&partition, rank, &readers, |reader, place| {
                        read_at(reader, place).is_some()
                    })
                })
                .collect();
            let mut held = vec![BTreeSet::new(); ranks];
            let mut due = Vec::new();
            for d in (0..=length).map(|step| if way > 0 { step } else { length - step }) {
                assert!(due.iter().all(|&(key, at): &(Key, Place)| at.d != d
                    || held[partition.owner(at)].contains(&key)));
                for (rank, place) in (0..ranks)
                    .flat_map(|rank| partition.block(rank, d).map(move |i| (rank, Place { i, d })))
                {
                    for (index, reader) in readers.iter().enumerate() {
                        let key = Key { channel: reader.channel, place };
                        held[rank].insert(key);
                        due.extend(read_at(index, place).map(|at| (key, at)));
                    }
                }
                let towards = |list: &[(Neighbour, Key)], side| {
                    Vec::from_iter(list.iter().filter(|swap| swap.0 == side).map(|swap| swap.1))
                };
                for (rank, timetable) in timetables.iter().enumerate() {
                    assert!(timetable[d].sends.iter().all(|(_, key)| held[rank].contains(key)));
                    if let Some(upper) = timetables.get(rank + 1) {
                        assert_eq!(
                            towards(&timetable[d].sends, Neighbour::Upper),
                            towards(&upper[d].receives, Neighbour::Lower)
                        );
                        assert_eq!(
                            towards(&timetable[d].receives, Neighbour::Upper),
                            towards(&upper[d].sends, Neighbour::Lower)
                        );
                    }
                }
                (0..ranks).for_each(|rank| {
                    held[rank].extend(timetables[rank][d].receives.iter().map(|swap| swap.1))
                });
            }
        }
    }
}
