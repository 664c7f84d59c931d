// Stands for ffmpeg: copies its input into the file that its last argument names.

#include <fcntl.h>
#include <io.h>

#include <cstdio>

int main(int count, char** words) {
    _setmode(_fileno(stdin), _O_BINARY);
    std::FILE* const file = std::fopen(words[count - 1], "wb");
    if (file == nullptr) return 1;
    for (int byte = 0; (byte = std::getchar()) != EOF;) std::fputc(byte, file);
    return std::fclose(file);
}
