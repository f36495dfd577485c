-- A synthetic Nsight Systems export: rank 0 is process 7, whose threads are 7 (117440519) and
-- 9 (117440521). Times are whole milliseconds. It makes tests/fixtures/nsys/synthetic-run.sqlite.
PRAGMA page_size = 512;
CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);
CREATE TABLE TARGET_INFO_SYSTEM_ENV (name, value);
CREATE TABLE MPI_RANKS (globalTid, rank);
CREATE TABLE NVTX_EVENTS (start, end, eventType, globalTid, text, textId, domainId);
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, globalTid, eventClass, correlationId, nameId);
CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, globalPid, correlationId, demangledName,
    gridX, gridY, gridZ, blockX, blockY, blockZ, registersPerThread);
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (start, end, globalPid, correlationId, bytes, copyKind);
CREATE TABLE OSRT_API (start, end, globalTid, nameId);
CREATE TABLE MPI_START_WAIT_EVENTS (start, end, globalTid, textId, requestHandle);
CREATE TABLE COMPOSITE_EVENTS (id INTEGER PRIMARY KEY, globalTid, cpuCycles);
CREATE TABLE SAMPLING_CALLCHAINS (id, stackDepth, symbol, module, unresolved,
    PRIMARY KEY (id, stackDepth));

INSERT INTO StringIds VALUES (1, 'cudaLaunchKernel_v7000'), (2, 'cuMemcpyHtoD_v2'),
    (3, 'advect(double *, int)'), (4, 'poll'), (5, 'MPI_Waitall'), (6, 'transport'), (7, 'main'),
    (8, 'mix'), (9, '/opt/tide/tide'), (10, '0x7f0010'), (11, '0x7f0020'), (12, '/lib/libm.so.6'),
    (13, '[Broken backtraces]'), (14, '__libc_start_main@@GLIBC_2');
INSERT INTO TARGET_INFO_SYSTEM_ENV VALUES ('Hostname', 'gpu17'),
    ('DeviceEnvironment', 'API_TOKEN=not-to-be-shown;MY_PMI_RANK=9;SLURM_PROCID=3');
INSERT INTO MPI_RANKS VALUES (117440519, 0);
INSERT INTO NVTX_EVENTS VALUES (10000000, 40000000, 59, 117440519, NULL, 6, 0),
    (0, 100000000, 59, 117440519, 'step', NULL, 0),
    (5000000, 120000000, 60, 117440519, 'season', NULL, 0),
    (6000000, NULL, 34, 117440519, 'a mark', NULL, 0);
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (11000000, 13000000, 117440519, 0, 1, 1),
    (11000000, 13000000, 117440519, 67, 1, 1), (50000000, 54000000, 117440519, 1, 2, 2),
    (110000000, 111000000, 117440519, 0, 3, 1);
INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES
    (45000000, 245000000, 117440512, 1, 3, 8, 4, 1, 32, 4, 1, 40),
    (250000000, 300000000, 117440512, 3, 3, 8, 1, 1, 32, 4, 1, 40);
INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (51000000, 54000000, 117440512, 2, 4096, 1);
INSERT INTO OSRT_API VALUES (0, 90000000, 117440521, 4);
INSERT INTO MPI_START_WAIT_EVENTS VALUES (60000000, 80000000, 117440519, 5, 1),
    (60000000, 80000000, 117440519, 5, 2);
INSERT INTO COMPOSITE_EVENTS VALUES (1, 117440519, 1), (2, 117440519, 1), (3, 117440519, 0);
INSERT INTO SAMPLING_CALLCHAINS VALUES (1, 0, 10, 12, 1), (1, 1, 11, 12, 1), (1, 2, 8, 9, NULL),
    (1, 3, 7, 9, NULL), (1, 4, 14, 9, NULL), (1, 5, 13, 9, NULL),
    (2, 0, 8, 9, NULL), (2, 1, 7, 9, NULL), (2, 2, 14, 9, NULL), (3, 0, 7, 9, NULL);
