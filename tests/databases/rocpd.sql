-- A synthetic database of rocprofv3, whose UUID is cut to "a1". It makes
-- tests/fixtures/rocprof/synthetic-new_results.db.
PRAGMA page_size = 512;
CREATE TABLE rocpd_metadata_a1 (tag, value);
CREATE TABLE rocpd_string_a1 (id INTEGER PRIMARY KEY, string);
CREATE TABLE rocpd_info_node_a1 (hostname);
CREATE TABLE rocpd_info_agent_a1 (type, product_name);
CREATE TABLE rocpd_info_process_a1 (id INTEGER PRIMARY KEY, pid, command, environment);
CREATE TABLE rocpd_info_thread_a1 (id INTEGER PRIMARY KEY, tid);
CREATE TABLE rocpd_info_kernel_symbol_a1 (id INTEGER PRIMARY KEY, display_name, arch_vgpr_count);
CREATE TABLE rocpd_info_pmc_a1 (id INTEGER PRIMARY KEY, name);
CREATE TABLE rocpd_event_a1 (id INTEGER PRIMARY KEY, category_id, stack_id, extdata);
CREATE TABLE rocpd_region_a1 (pid, tid, start, "end", name_id, event_id);
CREATE TABLE rocpd_kernel_dispatch_a1 (id INTEGER PRIMARY KEY, agent_id, kernel_id, stream_id, start,
    "end", workgroup_size_x, workgroup_size_y, workgroup_size_z, grid_size_x, grid_size_y,
    grid_size_z, event_id);
CREATE TABLE rocpd_memory_copy_a1 (start, "end", name_id, dst_agent_id, src_agent_id, size, stream_id,
    event_id);
CREATE TABLE rocpd_pmc_event_a1 (event_id, pmc_id, value);
CREATE VIEW rocpd_metadata AS SELECT * FROM rocpd_metadata_a1;

INSERT INTO rocpd_metadata_a1 VALUES ('schema_version', '3');
INSERT INTO rocpd_string_a1 VALUES (1, 'MARKER_CORE_RANGE_API'), (2, 'HIP_RUNTIME_API_EXT'),
    (3, 'roctxThreadRangeA'), (4, 'hipLaunchKernel'), (5, 'MEMORY_COPY_HOST_TO_DEVICE');
INSERT INTO rocpd_info_node_a1 VALUES ('gpu17');
INSERT INTO rocpd_info_agent_a1 VALUES ('CPU', 'Synthetic CPU'), ('GPU', 'Synthetic GPU');
INSERT INTO rocpd_info_process_a1 VALUES
    (70, 70, './bin/tide -n 8', '{"API_TOKEN": "not-to-be-shown", "SLURM_PROCID": "0"}');
INSERT INTO rocpd_info_thread_a1 VALUES (70, 70);
INSERT INTO rocpd_info_kernel_symbol_a1 VALUES (1, 'mix(float*)', 8);
INSERT INTO rocpd_info_pmc_a1 VALUES (1, 'SQ_WAVES');
INSERT INTO rocpd_event_a1 VALUES (1, 1, 1, '{"message": "step"}'), (2, 2, 2, '{}'),
    (3, NULL, 2, '{}'), (4, NULL, 9, '{}');
INSERT INTO rocpd_region_a1 VALUES (70, 70, 1000, 9000, 3, 1), (70, 70, 2000, 3000, 4, 2);
INSERT INTO rocpd_kernel_dispatch_a1 VALUES (1, 2, 1, 0, 3000, 8000, 64, 4, 1, 1024, 4, 1, 3);
INSERT INTO rocpd_memory_copy_a1 VALUES (10000, 12000, 5, 2, 0, 4096, 0, 4);
INSERT INTO rocpd_pmc_event_a1 VALUES (3, 1, 40), (3, 1, 24);
