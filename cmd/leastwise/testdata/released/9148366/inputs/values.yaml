fromFile: file
