exports.label = (n) => "n" + n;
