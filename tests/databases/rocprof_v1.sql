-- A synthetic database of rocprof 1. It makes tests/fixtures/rocprof/synthetic-old.db.
PRAGMA page_size = 512;
CREATE TABLE KERN ("Index", KernelName, "gpu-id", "queue-id", grd, wgr, arch_vgpr, obj, SQ_WAVES,
    BeginNs, EndNs);
CREATE TABLE OPS (BeginNs, EndNs, "dev-id", "queue-id", Name, tid, "Index");
CREATE TABLE COPY (BeginNs, EndNs, "dev-id", "queue-id", Name, tid, "Index");
CREATE TABLE HIP (BeginNs, EndNs, tid, Name, "Index");
CREATE TABLE HSA (BeginNs, EndNs, tid, Name, "Index");
CREATE TABLE rocTX (BeginNs, EndNs, tid, Name, "Index");

INSERT INTO rocTX VALUES (500, 501, 70, '"a mark"', 0), (1000, 9000, 70, '"step"', 0);
INSERT INTO HSA VALUES (600, 700, 70, 'hsa_init', 1), (2100, 2400, 70, 'hsa_signal_store', 2);
INSERT INTO HIP VALUES (2000, 3000, 70, 'hipLaunchKernel', 1), (10000, 14000, 70, 'hipMemcpy', 2);
INSERT INTO OPS VALUES (3000, 8000, 0, 0, 'mix(float*)', 1, 1);
INSERT INTO COPY VALUES (11000, 13000, 0, 0, 'CopyDeviceToHost', 0, 2);
INSERT INTO KERN VALUES (0, '"mix(float*) [clone .kd]"', 0, 0, 4096, 256, 8, '0x7f10', '64', 3100, 7900);
