exports.EXPORT_FORMATS = ['cpuprofile', 'speedscope', 'folded', 'pprof', 'jsonxl', 'heapprofile'];
