-- A synthetic result of VTune or Advisor, with durations in units of 1e-10 s. It makes the files
-- sqlite-db/dicer.db under tests/fixtures/vtune and tests/fixtures/advisor.
--   main (0.5 s) -> mix -> a loop (2 s, line 44) -> exp (1 s); another 7 s fall in a pause.
-- That of synthetic-r001ue has no cpu_data_agg_data: its samples are in the files of pmu_data.
PRAGMA page_size = 512;
CREATE TABLE cpu_data_agg_band (start_tsc, end_tsc, data_start_rowid, data_end_rowid, __bucket_idx);
CREATE TABLE cpu_data_agg_data (duration, count, attr);
CREATE TABLE dd_paused_range (start_tsc, end_tsc);
CREATE TABLE dd_sample (callsite);
CREATE TABLE dd_callsite (parent, code_loc);
CREATE TABLE dd_code_location (func_range, src_loc, mod_seg);
CREATE TABLE dd_function_range (func_inst);
CREATE TABLE dd_function_instance (function, type);
CREATE TABLE dd_function (name, src_file, src_start);
CREATE TABLE dd_source_location (src_file, line);
CREATE TABLE dd_source_file (name, path);
CREATE TABLE dd_module_segment (mod_file);
CREATE TABLE dd_module_file (bin_name);
CREATE TABLE dd_band (dd_thread);
CREATE TABLE dd_thread (process);
CREATE TABLE dd_process (name);
CREATE TABLE dd_sample_event_type (name);

INSERT INTO dd_process VALUES ('tide');
INSERT INTO dd_sample_event_type VALUES ('INST_RETIRED.ANY'), ('CPU_CLK_UNHALTED.THREAD');
INSERT INTO dd_thread VALUES (1), (1);
INSERT INTO dd_band VALUES (1), (2);
INSERT INTO dd_module_file VALUES ('tide'), ('libm.so.6');
INSERT INTO dd_module_segment VALUES (1), (2);
INSERT INTO dd_source_file VALUES ('tide.c', '/src/tide.c');
INSERT INTO dd_source_location VALUES (1, 12), (1, 40), (1, 44);
INSERT INTO dd_function VALUES ('main', 1, 10), ('mix', 1, 38), ('[Loop at line 42 in mix]', 1, 42),
    ('exp', -1, 0);
INSERT INTO dd_function_instance VALUES (1, 0), (2, 1), (3, 2), (4, 0);
INSERT INTO dd_function_range VALUES (1), (2), (3), (4);
INSERT INTO dd_code_location VALUES (1, 1, 1), (2, 2, 1), (3, 3, 1), (4, -1, 2);
INSERT INTO dd_callsite VALUES (2, 4), (3, 3), (4, 2), (-1, 1);
INSERT INTO dd_sample VALUES (4), (2), (1);
INSERT INTO dd_paused_range VALUES (0, 150), (10, 20);
INSERT INTO cpu_data_agg_data VALUES (70000000000, 1, 1), (5000000000, 50, 1),
    (20000000000, 200, 2), (10000000000, 100, 3);
INSERT INTO cpu_data_agg_band VALUES (50, 100, 1, 1, 1), (140, 200, 2, 3, 1), (200, 300, 4, 4, 2);
