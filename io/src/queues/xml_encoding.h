#pragma once

// Without it, expat.h hides the limits on expansion.
#define XML_DTD
#include <expat.h>

namespace fedq::queues {

/// Expat's handler for the encodings that it lacks, such as windows-1252 and GBK. It asks iconv.
int describe_encoding(void* unused, const XML_Char* name, XML_Encoding* encoding);

}  // namespace fedq::queues
