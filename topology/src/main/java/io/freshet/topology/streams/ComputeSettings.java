package io.freshet.topology.streams;

import java.nio.file.Path;

/**
 * How one process runs the topology.
 *
 * @param instance a name that its data directory keeps, so that a restart takes its own place in
 *     the group at once
 * @param standbys how many other processes keep a warm copy of each task's state
 * @param memoryBytes for RocksDB, uncommitted writes and the clients' buffers together
 */
public record ComputeSettings(
    Path stateDirectory, String instance, int standbys, long memoryBytes) {}
