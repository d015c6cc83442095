require('./start.js').startPreload((capture) => capture.writeToFile());
