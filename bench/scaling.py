"""Times the wavefront, and the commands that hand out many jobs, on more and more workers."""

import os

import scaling_commands
import scaling_wavefront
from harness import Report, command_line
from launching import Launcher

PARTS = ["wavefront", *scaling_commands.COMMANDS]
# Below this, rank 0 also works, on a thread that SimGrid cannot time.
FEWEST_SIMULATED_FOR_COMMANDS = 32


def main() -> None:
    parser = command_line(__doc__, "bench/scaling", needs_data=False)
    parser.add_argument("--on", choices=["ranks", "simulated", "threads"], default="ranks")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--workers", type=int, nargs="+", help="default: powers of 2 that fit")
    parser.add_argument("--lengths", type=int, nargs="+", default=[70, 140, 300, 450, 600])
    parser.add_argument("--weak-from", type=int, default=250, help="the length on one worker")
    parser.add_argument("--work", type=float, default=1, help="for each worker of a command")
    parser.add_argument("--launcher", default="mpirun -np", help="the rank count follows it")
    parser.add_argument("--repeats", type=int, default=3, help="the best of these is reported")
    options = parser.parse_args()
    most = 32 if options.on == "simulated" else len(os.sched_getaffinity(0))
    counts = sorted({1, *(options.workers or (2**power for power in range(most.bit_length())))})
    report = Report(options.output)
    launcher = Launcher(options.output, options.on, options.launcher, options.repeats)
    if "wavefront" in options.only:
        scaling_wavefront.measure(
            options.data, launcher, report, counts, options.lengths, options.weak_from
        )
    if options.on == "simulated":
        counts = [count for count in counts if not 1 < count < FEWEST_SIMULATED_FOR_COMMANDS]
    if commands := [part for part in options.only if part != "wavefront"]:
        scaling_commands.measure(options.data, launcher, report, counts, commands, options.work)


if __name__ == "__main__":
    main()
